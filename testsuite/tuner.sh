# shellcheck shell=bash disable=SC2034
# The small project that the tuner's scenarios work on.

EXPECTED=10616832

# Two sources and a Makefile that uses COMPILER and ignores CFLAGS. The program prints EXPECTED.
project() {
  cat >multiply.c <<'END'
__attribute__((noipa)) void multiply(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
END
  cat >main.c <<'END'
#include <stdio.h>
enum { N = 192 };
void multiply(int n, double c[n][n], double a[n][n], double b[n][n]);
double a[N][N], b[N][N], c[N][N];
int main(void) {
  double sum = 0;
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = i % 4, b[i / N][i % N] = i % 2;
  multiply(N, c, a, b);
  multiply(N, c, a, b);
  for (int i = 0; i < N * N; i++)
    sum += c[i / N][i % N];
  printf("%.0f\n", sum);
}
END
  printf 'app: main.o multiply.o\n\t%s $^ -o $@\n%%.o: %%.c\n\t%s -O2 -c $<\n' \
    "${COMPILER:-$GCC}" "${COMPILER:-$GCC}" >Makefile
}

source_times() {
  find . \( -name '*.c' -o -name Makefile \) -printf '%p %T@\n' | sort
}

assert_not_instrumented() {
  ! grep -rl --exclude-dir=.cmic cmic_attach . || fail 'these files are still instrumented'
}

# Turns the tuner's indented JSON into lines such as "nests.0.calls 2".
flatten() {
  awk '{ sub(/^ */, ""); sub(/,$/, "") }
    /^[]}]$/ { depth--; next }
    {
      if (match($0, /^"[^"]*": /)) { key = substr($0, 2, RLENGTH - 4); $0 = substr($0, RLENGTH + 1) }
      else key = items[depth]++
      if (/^[[{]$/) { depth++; path[depth] = depth > 1 ? path[depth - 1] key "." : ""; items[depth] = 0 }
      else { gsub(/^"|"$/, ""); print path[depth] key, $0 }
    }'
}

# fact NEST-REGEX PATH: one value of a nest, from a flattened profile in the file `facts`.
fact() {
  awk -v nest="$1\$" -v path="$2" '$1 ~ /[0-9]\.nest$/ && $0 ~ nest { wanted = substr($1, 1, length($1) - 4) path }
    $1 == wanted { print substr($0, length($1) + 2) }' facts
}

# assert_near EXPECTED ACTUAL SHARE
assert_near() {
  awk -v want="$1" -v got="$2" -v share="$3" \
    'BEGIN { exit !(got ~ /^[0-9]/ && want > 0 && (got - want) ^ 2 <= (share * want) ^ 2) }' ||
    fail "expected $1 within a share of $3, got '$2'"
}

# tune_briefly OPTION...: tunes the project with make. The result is in `result`, flattened in
# `facts`, and the messages are in `log`.
tune_briefly() {
  "$TUNER" --build "${BUILD_COMMAND:-make}" --json --budget 10m "$@" >result 2>log || fail "$(cat log)"
  flatten <result >facts
}

# isolated COMMAND...: runs it as the host `localhost` on a network that has only loopback, so that
# the servers it starts can be reached from nowhere else. getaddrinfo wants a second address.
isolated() {
  local enter=(unshare --net --uts)
  ((EUID == 0)) || enter+=(--map-root-user)
  require unshare ip
  "${enter[@]}" true 2>/dev/null || skip 'this user cannot make a network namespace'
  "${enter[@]}" sh -c 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && hostname localhost && exec "$@"' sh "$@"
}
