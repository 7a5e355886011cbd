typedef void on_squares(int n, double a[n][n], double b[n][n], double c[n][n]);
on_squares product, slant, ahead, dots, pair, cycle, scratch, running, paths, taps, chain, ring;
