// Package ads1299 drives Texas Instruments' ADS1299 EEG front end: one chip,
// several on one bus (as on the PiEEG-16), or a daisy chain.
//
// The driver is handed its bus and its data-ready lines, checks each chip's
// identity, reads back what it wrote, and comes back converting or not at all.
// It reads with RDATA, which may safely straddle a conversion, and never in the
// chip's continuous mode, where a late read is corrupt without showing it.
//
// Facts and names are those of the datasheet, SBAS499C. Where measurements of
// PiEEG shields differ from it, they win. The driver has been tested against
// package ads1299sim, recorded frames and an emulated kernel, not against hardware.
package ads1299
