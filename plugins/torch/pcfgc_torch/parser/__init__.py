"""The model `neural`: a frozen pretrained encoder, a small span classifier, and a chart."""
