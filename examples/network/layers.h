#ifndef LAYERS_H
#define LAYERS_H

/* out = max(0, in * weights + bias), for `batch` rows of `width` values. */
void dense_layer(int batch, int width, float *out, const float *in, const float *weights,
                 const float *bias);

#endif
