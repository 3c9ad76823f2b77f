// Package onnx writes Spindle's float models as ONNX, and reads dense networks
// from it.
//
// An exported graph holds the scaler and the classifier. Its input, "features",
// is rows × features before scaling, and for covariance features after the map
// to the tangent space. Its outputs are "probabilities", rows × classes, and
// "label", the index of each row's class. The class names and the pipeline go in
// the metadata, so importing the file gives the model back.
//
// Any other graph must be one chain: a scaler, dense layers with one kind of
// activation between them, and a softmax, a two-class sigmoid or plain logits.
// What cannot be reproduced is refused. Nothing here changes its arguments.
package onnx
