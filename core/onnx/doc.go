// Package onnx writes Spindle's float models as ONNX, and reads dense networks
// and SVMs from it.
//
// An exported graph holds the scaler and the classifier. Its input, "features",
// is rows × features before scaling. Its outputs are "probabilities", rows ×
// classes, and "label", the index of each row's class; or a regression's "value",
// rows × 1. The class names and the pipeline go in
// the metadata, so importing the file gives the model back.
//
// Any other graph may select, fill in, scale and project its columns. Then comes
// one SVM, or dense layers with one kind of activation between them that end in a
// softmax, a two-class sigmoid, plain logits or a value.
// What cannot be reproduced is refused. Nothing here changes its arguments.
package onnx
