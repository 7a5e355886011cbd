# shellcheck shell=bash
# Writes the rows of steps.txt as one program in each language. It has a function for each row, and
# prints a checksum after each.

declare -A C_KERNELS=(
  [product]='for (int j = 1; j < n; j++)
    for (int k = 1; k < n; k++)
      c[i][j] += a[i][k] * b[k][j];'
  [dots]='for (int j = 1; j < n; j++) {
    double sum = 0;
    for (int k = 1; k < n; k++)
      sum += a[i][k] * b[k][j];
    c[i][j] = sum; }'
  [slant]='for (int j = 1; j < n; j++)
    a[i][j] = a[i - 1][j + 1] * 0.5 + b[i][j];'
  [chain]='for (int j = 1; j < n; j++)
    a[i][j] = a[i][j - 1] * 0.5 + b[i][j];'
  [pair]='for (int j = 1; j < n; j++) {
    a[i][j] = b[i][j] * 3;
    c[i][j] += b[i][j + 1]; }'
  [cycle]='for (int j = 1; j < n; j++) {
    a[i][j] = c[i][j - 1] + 1;
    c[i][j] = a[i][j] * 0.5; }'
  [ahead]='for (int j = 1; j < n; j++)
    a[i][j] = b[i][j] * 3;
  for (int k = 1; k < n; k++)
    c[i][k] = a[i][k + 1] + 1;'
  [pivot]='for (int j = 1; j < n; j++)
    a[i][j] += a[i][3];'
  [column]='for (int j = 1; j < n; j++)
    a[j][1] = a[j][1] * 0.5 + b[i][j];'
  [rounded]='for (int j = 1; j < n; j++)
    a[i][j] = round(b[i][j] * 2.5);'
  [curved]='for (int j = 1; j < n; j++)
    a[i][j] = tanh(b[i][j]);'
  [scatter]='for (int j = 1; j < n; j++)
    a[i][place[j]] += b[i][j] * 3;'
)

# Without their last `end do`, and with '/' for each line's end.
declare -A FORTRAN_KERNELS=(
  [product]='do k = 1, n - 1 / c(j,i) = c(j,i) + a(k,i) * b(j,k) / end do'
  [dots]='sum = 0 / do k = 1, n - 1 / sum = sum + a(k,i) * b(j,k) / end do / c(j,i) = sum'
  [slant]='a(j,i) = a(j+1,i-1) * 0.5d0 + b(j,i)'
  [chain]='a(j,i) = a(j-1,i) * 0.5d0 + b(j,i)'
  [pair]='a(j,i) = b(j,i) * 3 / c(j,i) = c(j,i) + b(j+1,i)'
  [cycle]='a(j,i) = c(j-1,i) + 1 / c(j,i) = a(j,i) * 0.5d0'
  [ahead]='a(j,i) = b(j,i) * 3 / end do / do k = 1, n - 1 / c(k,i) = a(k+1,i) + 1'
  [pivot]='a(j,i) = a(j,i) + a(3,i)'
  [column]='a(1,j) = a(1,j) * 0.5d0 + b(j,i)'
  [rounded]='a(j,i) = anint(b(j,i) * 2.5d0)'
  [curved]='a(j,i) = tanh(b(j,i))'
  [scatter]='a(place(j),i) = a(place(j),i) + b(j,i) * 3'
)

# each_row COMMAND...: runs it with each row's four fields added.
each_row() {
  local name kernel pragmas expected
  while IFS='|' read -r name kernel pragmas expected; do
    "$@" "$name" "$kernel" "$pragmas" "$expected"
  done < <(sed -E '/^#/d; s/ *\| */|/g' "$TESTSUITE/pragmas/steps.txt")
}

# lines FORMAT TEXT: prints each part of the text between slashes.
lines() {
  local parts
  IFS=/ read -ra parts <<<"${2// \/ //}"
  # shellcheck disable=SC2059
  printf "$1\n" "${parts[@]}"
}

# c_function HEAD PRAGMA-FORMAT NAME KERNEL PRAGMAS
c_function() {
  echo "$1 __attribute__((noipa)) void t_$3(int n) {"
  lines "$2" "$5"
  echo "for (int i = 1; i < n; i++) {"
  echo "${C_KERNELS[$4]}"
  echo "} }"
}

c_call() {
  echo "fill(); t_$2$1(70); show(\"$2\");"
}

# c_program FUNCTION-HEAD PRAGMA-FORMAT TEMPLATE-ARGUMENTS
c_program() {
  cat <<'END'
#include <math.h>
#include <stdio.h>
double a[72][72], b[72][72], c[72][72];
int place[72];
__attribute__((noipa)) void fill(void) {
#pragma cmic off
  for (int at = 0; at < 72 * 72; at++) {
    a[at / 72][at % 72] = at % 13 / 7.0;
    b[at / 72][at % 72] = at % 17 / 5.0;
    c[at / 72][at % 72] = at % 19 / 3.0;
    place[at % 72] = at * 7 % 72;
  }
}
__attribute__((noipa)) void show(const char *name) {
  double sum = 0;
#pragma cmic off
  for (int at = 0; at < 72 * 72; at++)
    sum += sin(a[at / 72][at % 72] * 1e9 + at) + sin(c[at / 72][at % 72] * 1e9 + at);
  printf("%s %a\n", name, sum);
}
END
  each_row c_function "$1" "$2"
  echo 'int main(void) {'
  each_row c_call "$3"
  echo '}'
}

FORTRAN_DATA='integer n, i, j, k, place(0:71)
double precision sum, a(0:71,0:71), b(0:71,0:71), c(0:71,0:71)'

# fortran_routine SENTINEL NAME KERNEL PRAGMAS
fortran_routine() {
  printf '      %s\n' "subroutine t_$2(n, a, b, c, place)"
  lines '      %s' "${FORTRAN_DATA//$'\n'/ / }"
  lines "$1 %s" "${4// as(/ \& / \& as(}"
  lines '      %s' "do i = 1, n - 1 / do j = 1, n - 1 / ${FORTRAN_KERNELS[$3]} / end do / end do / end"
}

fortran_call() {
  printf '%s\n' 'call fill' "call t_$1(70, a, b, c, place)" \
    "print '(a, z17)', '$1', sum2(a) + sum2(c)"
}

fortran_main() {
  echo "$FORTRAN_DATA"
  each_row fortran_call
  cat <<'END'
contains
subroutine fill
  a = reshape([(mod(k, 13) / 7d0, k = 1, 72 * 72)], [72, 72])
  b = reshape([(mod(k, 17) / 5d0, k = 1, 72 * 72)], [72, 72])
  c = reshape([(mod(k, 19) / 3d0, k = 1, 72 * 72)], [72, 72])
  place = [(mod(k * 7, 72), k = 0, 71)]
end subroutine
double precision function sum2(x)
  double precision x(72 * 72)
  sum2 = 0
  do k = 1, 72 * 72
    sum2 = sum2 + sin(x(k) * 1d9 + k)
  end do
end function
end
END
}

# with_pragmas WORKLOAD: copies it here, with its program of pragmas before its hot nest.
with_pragmas() {
  cp "$TESTSUITE/workloads/workload.h" .
  sed "/^__attribute__((noinline))/{/{\$/!n;r $TESTSUITE/pragmas/$1.xlang
}" "$TESTSUITE/workloads/$1.c" >"$1.c"
}
