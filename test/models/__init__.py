"""The extension tensor_onnx, against onnxruntime, tokenizers and the original models."""
