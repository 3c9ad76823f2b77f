"""Prints, as JSON, what mne-bids finds in each recording of the data set given."""

import json
import sys

import mne_bids


def main() -> None:
    found = {}
    for path in mne_bids.find_matching_paths(sys.argv[1], suffixes="eeg", extensions=".bdf"):
        raw = mne_bids.read_raw_bids(path, verbose="error")
        found[path.basename] = {
            "start": raw.info["meas_date"].isoformat(),
            "types": raw.get_channel_types(),
            "bad": raw.info["bads"],
            "microvolts": (raw.get_data(picks=0)[0] * 1e6).tolist(),
            "events": [{"onset": a["onset"], "duration": a["duration"], "text": a["description"]} for a in raw.annotations],
        }
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main()
