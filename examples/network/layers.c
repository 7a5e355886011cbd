#include "layers.h"

void dense_layer(int batch, int width, float *out, const float *in, const float *weights,
                 const float *bias) {
  for (int row = 0; row < batch; row++)
    for (int unit = 0; unit < width; unit++)
      out[row * width + unit] = bias[unit];

  for (int row = 0; row < batch; row++)
    for (int unit = 0; unit < width; unit++)
      for (int k = 0; k < width; k++)
        out[row * width + unit] += in[row * width + k] * weights[k * width + unit];

  for (int i = 0; i < batch * width; i++)
    if (out[i] < 0)
      out[i] = 0;
}
