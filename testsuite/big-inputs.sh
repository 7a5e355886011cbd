# shellcheck shell=bash
# Programs that are large in one direction each. Every function prints one, which prints a hash.

# big_prologue: what comes before the kernels.
big_prologue() {
  echo "#include \"$TESTSUITE/workloads/workload.h\""
}

# big_main CELLS STATEMENT...: the statements work on `data`.
big_main() {
  echo "int main(void) {"
  echo "  double *data = random_doubles($1);"
  printf '  %s;\n' "${@:2}"
  echo "  report(0, data, $1 * sizeof *data);"
  echo "}"
}

# wide_program STATEMENTS: a nest 3 deep over 30 arrays, whose innermost loop is a recurrence.
# Past 500 statements most are temporaries, since plain GCC takes a minute over 5,000 stores.
wide_program() {
  local s parameters='' arguments='' cell previous=1 every=$(($1 > 500 ? 50 : 1))
  for ((s = 0; s < 30; s++)); do
    parameters+=", double a${s}[n][n][n]"
    arguments+=", (void *)(data + $s * 43 * 43 * 43)"
  done
  big_prologue
  echo "__attribute__((noipa)) void wide(int n$parameters) {"
  echo "  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 1; k < n; k++) {"
  for ((s = 0; s < $1; s++)); do
    cell=$((s / every))
    if ((s % every < every - 1)); then
      echo "    double t$s = 0.9$((s % 7)) * $previous + 0.01;"
      previous=t$s
    else
      echo "    a$((cell % 30))[i][k][j] = 0.4$s * $previous +" \
        "0.3 * a$(((cell + cell / 30) % 30))[i][k - 1][j] + 0.2 * a$((cell % 30))[i][k][j];"
      previous="a$((cell % 30))[i][k][j]"
    fi
  done
  echo "  }"
  echo "}"
  big_main '30 * 43 * 43 * 43' "wide(43$arguments)"
}

# deep_program DEPTH: a contraction of tensors with that many indices in all.
deep_program() {
  local d out=0 left=0 right=0
  big_prologue
  echo "__attribute__((noipa)) void deep(int n, double *c, const double *a, const double *b) {"
  for ((d = 0; d < $1; d++)); do
    echo "  for (int i$d = 0; i$d < n; i$d++)"
    ((d % 3 == 2)) || out="($out) * n + i$d"
    ((d % 3 == 1)) || left="($left) * n + i$d"
    ((d % 3 == 0)) || right="($right) * n + i$d"
  done
  echo "    c[$out] += a[$left] * b[$right];"
  echo "}"
  d=$((3 ** ($1 - $1 / 3)))
  big_main "3 * $d" "deep(3, data, data + $d, data + 2 * $d)"
}

# many_program NESTS: one small nest in each of that many functions.
many_program() {
  local f calls=()
  big_prologue
  for ((f = 0; f < $1; f++)); do
    echo "__attribute__((noipa)) void many$f(int n, double x[n][n], double y[n][n]) {"
    echo "  for (int j = 0; j < n; j++) for (int i = $((f % 3)); i < n; i++)"
    echo "    x[i][j] = 0.5$f * x[i][j] + 0.4 * y[i - $((f % 3))][j];"
    echo "}"
    calls+=("many$f(90, (void *)(data + $((f % 2 * 8100))), (void *)(data + $((8100 - f % 2 * 8100))))")
  done
  big_main 16200 "${calls[@]}"
}

# loopless_program FUNCTIONS: no nest at all.
loopless_program() {
  local f
  for ((f = 0; f < $1; f++)); do
    echo "int loopless$f(int *p, int x) { return p[x] > $f ? p[0] += x / $((f + 3)) : p[1] * x; }"
  done
}
