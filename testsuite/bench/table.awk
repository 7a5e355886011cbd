# Turns lines "NAME SIZE CONTENDER SECONDS" into one `part` of the benchmark's table: its head, its
# rows or its summary. In place of a contender, `wrong` and `crashed` name one, and `openblas` has
# the share of dgemm's operations that the program performs after its seconds.

function median(key,    n, i, j, sorted) {
  n = runs[key]
  for (i = 1; i <= n; i++) {
    for (j = i; j > 1 && sorted[j - 1] > seconds[key, i]; j--)
      sorted[j] = sorted[j - 1]
    sorted[j] = seconds[key, i]
  }
  fastest[key] = sorted[1]
  slowest[key] = sorted[n]
  return (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2
}

function is_ours(contender) { return contender ~ /^(cmic|tuned)/ }

function ratio(group, theirs, ours) {
  if (!theirs || !ours)
    return "-"
  logs[group] += log(theirs / ours)
  terms[group]++
  return sprintf("%.2f", theirs / ours)
}

function add_to_mean(size, contender, time, best) {
  return sprintf(" %9s %7s", ratio(size SUBSEP contender SUBSEP "O3", time["O3"], time[contender]),
                 ratio(size SUBSEP contender SUBSEP "best", best, time[contender]))
}

# Slower by over 5%, and in every run.
function note_slowdown(benchmark, contender, time,    base) {
  base = contender == "cmic-O2" ? "O2" : "O3"
  if (time[base] && time[contender] > 1.05 * time[base] &&
      fastest[benchmark, contender] > slowest[benchmark, base])
    notes = notes sprintf("slower than %s: %s, %s, by %.0f%%\n", base, benchmark, contender,
                          100 * (time[contender] / time[base] - 1))
}

function row(benchmark,    words, text, i, c, time, best, shares) {
  split(benchmark, words, " ")
  best = time["O2"] = time["O3"] = 0
  if (!(words[2] in known))
    known[sizes[++size_count] = words[2]]
  text = sprintf("%-18s %-7s", words[1], words[2])
  for (i = 1; i <= count; i++) {
    c = contender[i]
    time[c] = runs[benchmark, c] ? median(benchmark SUBSEP c) : 0
    text = text sprintf(" %9s", time[c] ? sprintf("%.4f", time[c]) : "-")
    if (time[c] && !is_ours(c) && (!best || time[c] < best))
      best = time[c]
  }
  for (i = 1; i <= count; i++) {
    if (!is_ours(c = contender[i]))
      continue
    text = text add_to_mean(words[2], c, time, best)
    add_to_mean("all", c, time, best)
    if (words[2] == "cache" || words[2] == "memory")
      add_to_mean("cache+memory", c, time, best)
    note_slowdown(benchmark, c, time)
    if (time[c] && runs[benchmark, "openblas"])
      shares = shares sprintf("  %s at %.0f%% of dgemm", c,
                              100 * share[benchmark] * median(benchmark SUBSEP "openblas") / time[c])
  }
  return text shares (benchmark in wrong ? "  WRONG" : "")
}

function mean(group) { return terms[group] ? sprintf("%.2f", exp(logs[group] / terms[group])) : "-" }

function print_head(    i) {
  printf "%-18s %-7s", "median seconds", "size"
  for (i = 1; i <= count; i++)
    printf " %9s", contender[i]
  for (i = 1; i <= count; i++)
    if (is_ours(contender[i]))
      printf " %9s %7s", "O3/" contender[i], "best/"
  print ""
}

function print_summary(    s, i, group) {
  sizes[++size_count] = "cache+memory"
  sizes[++size_count] = "all"
  print ""
  for (i = 1; i <= count; i++)
    for (s = 1; is_ours(contender[i]) && s <= size_count; s++) {
      group = sizes[s] SUBSEP contender[i]
      if (terms[group, "best"])
        printf "geometric mean, %s, %s: %s over O3, %s over the best peer (%d benchmarks)\n",
               contender[i], sizes[s], mean(group SUBSEP "O3"), mean(group SUBSEP "best"),
               terms[group, "best"]
    }
  printf "%s", notes
}

BEGIN { count = split(contenders, contender, " ") }

{
  benchmark = $1 " " $2
  if (!(benchmark in listed))
    listed[order[++benchmark_count] = benchmark]
}

$3 == "wrong" || $3 == "crashed" {
  notes = notes sprintf("%s: %s, %s\n", $3 == "wrong" ? "NOT THE REFERENCE'S RESULT" : $3, benchmark, $4)
  if (is_ours($4))
    failed = wrong[benchmark] = 1
  next
}

{ seconds[benchmark, $3, ++runs[benchmark, $3]] = $4 + 0 }
$3 == "openblas" { share[benchmark] = $5 }

END {
  if (part == "head")
    print_head()
  for (b = 1; b <= benchmark_count; b++) {
    line = row(order[b])
    if (part == "rows")
      print line
  }
  if (part == "summary")
    print_summary()
  exit failed
}
