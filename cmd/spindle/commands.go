package main

import "github.com/alecthomas/kong"

// commandLine lists the commands in the order that the help shows them.
type commandLine struct {
	JSON  bool `help:"Print results as JSON."`
	Force bool `help:"Allow an output to replace a recording, a table or any other file."`

	Demo      demoCmd      `cmd:"" group:"On the board" help:"Record, train and classify on the simulated board."`
	Doctor    doctorCmd    `cmd:"" group:"On the board" help:"Check the board, the wiring and the electrodes."`
	Calibrate calibrateCmd `cmd:"" group:"On the board" help:"Cue the wearer, record, and train a model."`
	Run       runCmd       `cmd:"" group:"On the board" help:"Acquire, record, classify and monitor."`
	Report    reportCmd    `cmd:"" group:"On the board" help:"Draw a recorded run: states, health, entropy, gaps and a spectrogram."`

	Train    trainCmd    `cmd:"" group:"Models" help:"Fit a model to labelled data, and validate it."`
	Compare  compareCmd  `cmd:"" group:"Models" help:"Validate every kind of model on the same folds."`
	Eval     evalCmd     `cmd:"" group:"Models" help:"Score a model on labelled data."`
	Predict  predictCmd  `cmd:"" group:"Models" help:"Classify files, exactly as they would be classified live."`
	Policy   policyCmd   `cmd:"" group:"Models" help:"Show or store a model's smoothing, thresholds and alarms."`
	Adapt    adaptCmd    `cmd:"" group:"Models" help:"Fit a trained model to a new wearer or day."`
	Quantize quantizeCmd `cmd:"" group:"Models" help:"Make a model smaller and faster."`

	Inspect  inspectCmd  `cmd:"" group:"Files" help:"Describe a recording, table or model."`
	Convert  convertCmd  `cmd:"" group:"Files" help:"Write a recording as EDF+, BDF+ or CSV."`
	Export   exportCmd   `cmd:"" group:"Files" help:"Write a model as ONNX or for LIBSVM."`
	Import   importCmd   `cmd:"" group:"Files" help:"Make a model from an ONNX or LIBSVM file."`
	Features featuresCmd `cmd:"" group:"Files" help:"Write the features that an exported model takes."`

	Study   studyCmd   `cmd:"" group:"More" help:"Repeat an experiment of the papers, on their data or yours."`
	Bench   benchCmd   `cmd:"" group:"More" help:"Time this machine, on one thread."`
	Version versionCmd `cmd:"" group:"More" help:"Show the version and the kernels in use."`

	Complete completeCmd `cmd:"" hidden:"" passthrough:""`
}

func newParser(line *commandLine, options ...kong.Option) *kong.Kong {
	return kong.Must(line, append(options,
		kong.Name("spindle"),
		kong.Description("Record EEG, train a classifier, run it live, and know when to stop trusting it."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.WithHyphenPrefixedParameters(true),
	)...)
}
