millrace_layer(engine hwy::hwy)
