"""Massari's price probabilities: the prediction rules that market prices define.

`exact` has the paper's definitions, on fractions and symbols, for traders with `beliefs`. The rest
is the same on arrays:

- CRRA: `trading` has the prices (5) and the shares (10). `combine_and_market` feeds it checked
  `inputs` and returns `results`. `utilities` solves (6) and (7) for any utilities.
- Whole paths: `whole_paths` has NNL (4), the mixtures (1) to (3) and regret.
- Comparisons: `versus_bayes` has Definitions 5 and 7, and `rivals` other authors' rules.
- Ours: `mixed_and_auto` averages markets, `delays` holds back late outcomes, and `scores` has the
  losses and the test of a lead.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
