#!/usr/bin/env bash
# Explicit recipes, from arguments and from the parameter file, on the nests of nests/loops.c.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

NESTS=$TESTSUITE/nests
FLAGS=(-O2 -ffp-contract=off -fchecking=2 -fopt-info-loop-optimized-missed=remarks "$ARG-trace")

# only FUNCTION: copies that function of loops.c into a loops.c here, on the same lines.
only() {
  awk -v start="^void $1\\\\(" '$0 ~ start { kept = 1 } { print kept ? $0 : "" } /^}/ { kept = 0 }' \
    "$NESTS/loops.c" >loops.c
  compile -O1 -DNEST="$1" -c "$NESTS/main.c"
  compile -O1 "${REFERENCE[@]}" loops.c main.o -o reference
  ./reference >expected
}

# run_built FUNCTION: the program runs the function's nest transformed, with the reference's bits.
run_built() {
  ./program >actual 2>trace
  assert_same expected actual
  assert_contains trace "cmic: loops.c:$1:1: ran transformed"
}

# build_and_run FUNCTION FLAG...
build_and_run() {
  rm -f remarks
  cmic "${FLAGS[@]}" "${@:2}" loops.c main.o -o program
  run_built "$1"
}

# entry FUNCTION SETTINGS: a parameter file for one nest.
entry() {
  echo "version = 1; nests = ( { nest = \"loops.c:$1:1\"; $2 } );" >cmic.cfg
}

# assert_recipe FUNCTION RECIPE: every remark on a transformed nest shows exactly this recipe.
assert_recipe() {
  assert_equal "loops.c:$1:1: $2" "$(sed -n 's/.*optimized: cmic: //p' remarks | sort -u)"
  assert_lacks remarks 'ignored what'
}

# applies FUNCTION RECIPE: the file gives the same code as the argument, and that code is right.
applies() {
  only "$1"
  cmic "${FLAGS[@]}" "$ARG-$1.1.recipe=$2" -S loops.c -o argument.s
  assert_recipe "$1" "$2"
  entry "$1" "recipe = \"$2\";"
  cmic "${FLAGS[@]}" "$ARG-params=cmic.cfg" -S loops.c -o file.s
  assert_same argument.s file.s
  compile file.s main.o -o program
  run_built "$1"
}

# refused FUNCTION RECIPE WHY: the model's recipe runs instead.
refused() {
  only "$1"
  build_and_run "$1" "$ARG-$1.1.recipe=$2"
  assert_contains remarks "cmic: loops.c:$1:1: ignored what the command line asks: $2: $3"
}

run_case none applies product none
run_case distribute applies ahead 'distribute(i); lanes(j); lanes(k)'
run_case fuse applies ahead 'fuse(j,k,1); lanes(j,2)'
run_case jam applies product 'jam(i,3); jam(j,2)'
run_case lanes applies pair 'lanes(j,2)'
run_case order applies product 'order(k,i,j)'
run_case pack applies product 'jam(i,2); lanes(j); pack(i)'
run_case pad applies product 'pad(b); pad(c); lanes(j)'
run_case pad_in_tiles applies slant 'skew(j,i,1); tile(i,8,j,12); pad(a,j.t)'
run_case prefetch applies product 'jam(i,2); lanes(j); prefetch(i); prefetch(j,8); prefetch(k)'
run_case privatize applies scratch 'privatize(i,work); jam(i,3)'
run_case reverse applies product 'reverse(j); lanes(j,2)'
run_case separate applies pair 'separate(j); distribute(j); lanes(j)'
run_case sink applies dots 'sink(k); order(k,j)'
run_case skew applies slant 'skew(j,i,1); tile(i,8,j,12)'
run_case peel applies ring 'peel(j); lanes(j)'
run_case split applies paths 'split(j); lanes(j); lanes(j.3)'
run_case tile applies product 'tile(i,24,k,10,j,16); tile(i,5)'
run_case unroll_whole applies taps 'unroll(k,5); lanes(j)'
run_case unroll_in_part applies chain 'unroll(j,4)'

run_case illegal_jam refused scratch 'jam(i,2)' \
  'it would reorder the uses of work, read at line 62 and written at line 60, at distance (1,*)'
run_case illegal_fuse refused ahead 'fuse(j,k)' \
  'it would reorder the uses of a, written at line 24 and read at line 26'
run_case illegal_reverse refused chain 'reverse(j)' 'it would reorder the uses of'
run_case unknown_loop refused chain 'jam(m,2)' 'there is no loop m; the loops are i, j'
run_case missing_value refused chain 'jam(i,UI)' 'UI has no value'

test_a_recipe_that_cannot_be_read_stops_the_build() {
  assert_fails cmic -O2 "$ARG-product.1.recipe=tiel(i,8)" -c "$NESTS/loops.c"
  assert_contains output "did you mean 'tile'"
}

test_a_refusal_names_the_line_of_the_file() {
  only chain
  entry chain 'recipe = "lanes(j)";'
  build_and_run chain "$ARG-params=cmic.cfg"
  assert_contains remarks 'ignored what cmic.cfg:1 asks: lanes(j): every iteration depends on'
}

test_an_argument_overrides_one_value_of_the_file() {
  only product
  entry product 'recipe = "tile(k,TK); jam(i,UI)"; values = { TK = 20; UI = 2; };'
  build_and_run product "$ARG-params=cmic.cfg" "$ARG-product.1.UI=3"
  assert_recipe product 'tile(k,20); jam(i,3)'
}

test_values_override_those_of_the_model() {
  only product
  entry product 'values = { UI = 3; };'
  build_and_run product "$ARG-params=cmic.cfg" "$ARG-product.1.VJ=1"
  assert_matches remarks 'optimized: cmic: .*jam\(i,3\)'
  assert_matches remarks 'optimized: cmic: .*lanes\(j,1\)'
  assert_lacks remarks 'ignored what'
}

test_a_value_that_the_model_lacks_is_reported() {
  only chain
  build_and_run chain "$ARG-chain.1.WIDTH=3"
  assert_contains remarks 'ignored what the command line asks: there is no size WIDTH in '
}

test_a_changed_file_changes_the_recipe_at_link_time() {
  local copies
  only chain
  for copies in 2 3; do
    entry chain "recipe = \"jam(i,$copies)\";"
    [[ -f loops.o ]] || cmic "${FLAGS[@]}" -flto "$ARG-params=cmic.cfg" -c loops.c
    rm -f remarks
    cmic "${FLAGS[@]}" -flto "$ARG-params=cmic.cfg" loops.o main.o -o program
    assert_recipe chain "jam(i,$copies)"
    run_built chain
  done
}

test_a_changed_file_changes_the_recipe_of_every_clone() {
  local copies
  only chain
  sed -i 's/^void chain/static __attribute__((noinline)) &/' loops.c
  echo 'void fixed(void *a) { chain(67, a, 0, 0); chain(67, a, 0, 0); }
        void other(int n, void *a) { chain(n, a, 0, 0); }' >>loops.c
  for copies in 2 3; do
    entry chain "recipe = \"jam(i,$copies)\";"
    rm -f remarks
    cmic "${FLAGS[@]}" -fipa-cp-clone --param ipa-cp-eval-threshold=1 "$ARG-params=cmic.cfg" -S loops.c
    assert_contains loops.s 'chain.constprop.1'
    assert_recipe chain "jam(i,$copies)"
    (($(count_transformed remarks) >= 2))
  done
}

run_tests
