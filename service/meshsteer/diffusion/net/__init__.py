"""The model in Torch. Serving through ONNX Runtime never imports this."""
