"""One additive model of all that helps to predict a symbol, which `explain` weighs:

    logit p(x) = base + memory[context] + lag[a symbol far back] + group[who] + cycle[phase] + …

- The data: `timeline` orders the symbols, with `clock` for their times, and `copies` for
  sequences that are to count once.
- The models: `terms` has each term and its prior. `logit` learns a sum of terms, `mixture` a few
  types of chain, and `rare_labels` the tail of a large alphabet.
- The choice: `search` goes from model to model, by way of `proposals` and `changes`.
- The results: `summaries` has the effects, transitions and odds ratio, `profiles` the counts behind
  a cause, and `comparison` the evidence that classes of sequences differ.
"""
