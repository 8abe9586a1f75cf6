"""Massari's market on arrays: its prices, (5), and how its consumption shares move, (10).

`exact.crra_snnl_next` and `exact.shares` are the same equations on fractions. Stakes, taxes and
traders who sit out are ours.

A share c is kept as γ·ln c, the trader's *standing*, so that none is lost to underflow. Standings
stay finite at γ = 0, where they are log likelihoods less the largest. There the likeliest traders,
the *leaders*, split the whole market in proportion to their *tiebreaks*, which start at the prior.
"""

from math import exp, inf, isnan, log, nan

import numpy as np

from priceprob.compiling import compiled
from priceprob.logspace import normalised
from priceprob.market.delays import Turns
from priceprob.market.inputs import PENDING
from priceprob.validate import Floats, Ints

TIE = 1e-9
"""At γ = 0, log likelihoods this close are a tie: rounding alone can part them."""


class Exchange:
    """Traders with CRRA `gamma`, who bet a fraction `stake` of their shares, then pay a `tax`."""

    def __init__(self, prior: Floats, gamma: float, stake: float = 1.0, tax: float = 0.0) -> None:
        self.width = len(prior)  # forecasts in a turn, by which blocks are sized
        self.ruined_at = np.full(len(prior), -1, np.int64)  # the period in which a share fell to 0
        self._gamma, self._rules = gamma, (prior, float(gamma), float(stake), float(tax))
        standings, log_tiebreaks = gamma * np.log(prior), np.log(prior)
        self._state = standings, log_tiebreaks, self.ruined_at

    def shares(self, turns: Ints | None = None) -> Floats:
        """The consumption shares now, or before these `turns` of a block traded with `history`."""
        standings, log_tiebreaks = self._state[:2] if turns is None else self._past[:, turns]
        return shares_from(standings, log_tiebreaks, self._gamma)

    def trade(self, logs: Floats, turns: Turns, history: bool = False) -> tuple[Floats, Floats]:
        """Take a block of `turns`. `logs[t, i, s]` is ln pⁱ(s|) in turn t, or NaN if i sits out.

        Returns ln of the market's forecast, and ln R, where R is the denominator of (5). Each has a
        row for each turn, which is filled in only for a quote: NaN if nobody with a share trades.
        """
        size, traders, states = logs.shape
        said, log_sums = np.empty((size, states)), np.empty(size)
        self._past = np.empty((2, size if history else 0, traders))
        _trade(logs, turns[:3], self._rules, self._state, (said, log_sums, self._past))
        return said, log_sums


def shares_from(standings: Floats, log_tiebreaks: Floats, gamma: float) -> Floats:
    """The consumption shares, from standings and tiebreaks with traders along the last axis."""
    if gamma > 0:
        return normalised(standings / gamma)
    leads = standings >= standings.max(axis=-1, keepdims=True) - TIE
    return normalised(np.where(leads, log_tiebreaks, -np.inf))


@compiled
def _trade(logs: Floats, turns: tuple, rules: tuple, state: tuple, out: tuple) -> None:
    """The loop of `Exchange.trade`: it updates the market's `state`, and fills in `out`.

    The inner loops are written out, since numba is slow to compile statements on whole arrays.
    """
    periods, outcomes, is_quote = turns
    prior, gamma, stake, tax = rules
    standings, log_tiebreaks, ruined_at = state
    said, log_sums, past = out
    size, traders, states = logs.shape
    bidders, prices, zeros = np.empty(traders), np.empty(states), np.zeros(traders + states)
    for t in range(size):
        if past.size:
            for i in range(traders):
                past[0, t, i], past[1, t, i] = standings[i], log_tiebreaks[i]
        absent, joint_prior = 0, 0.0
        for i in range(traders):  # one who sits out counts, in this turn, as having no share
            bidders[i] = -inf if isnan(logs[t, i, 0]) else standings[i]
            joint_prior += 0.0 if isnan(logs[t, i, 0]) else prior[i]
            absent += isnan(logs[t, i, 0])
        joint = _log_norm(bidders, zeros, gamma) if absent else 0.0  # γ·ln of the bidders' total
        if joint == -inf:  # nobody with a share is here
            said[t], log_sums[t] = nan, nan
            continue

        # Equation (5): the price of s is (Σ cⁱ·pⁱ(s)^(1/γ))^γ, and the forecast is price / R.
        for s in range(states):
            if is_quote[t] or s == outcomes[t]:
                prices[s] = _log_norm(bidders, logs[t, :, s], gamma) - joint
        if is_quote[t]:
            log_sums[t] = _log_norm(prices, zeros, 1.0)
            for s in range(states):
                said[t, s] = prices[s] - log_sums[t]

        s = outcomes[t]
        if s == PENDING or prices[s] == -inf:  # if all gave s probability 0, the shares stay
            continue
        held = _leaders_tiebreak(bidders, log_tiebreaks) if gamma == 0 else nan

        # Equation (10): cⁱ grows by (pⁱ(s) / price)^(1/γ), so the bidders keep their joint share.
        for i in range(traders):
            if bidders[i] > -inf:
                gain = logs[t, i, s] - prices[s]
                if stake < 1:  # c ← c·(1 − λ + λ·growth), where e⁷⁰⁰ is near the largest float
                    gain = gamma * log(1 - stake + stake * exp(min(gain / gamma, 700)))
                bidders[i] += gain
                if tax:  # c ← (1 − τ)·c + τ·c₀, as fractions of the bidders' totals
                    kept = (1 - tax) * exp((bidders[i] - joint) / gamma)
                    bidders[i] = joint + gamma * log(kept + tax * prior[i] / joint_prior)
                standings[i] = bidders[i]
                if standings[i] == -inf:
                    ruined_at[i] = periods[t]
        if gamma == 0:  # rescale the tiebreaks, so that the new leaders' sum is the old leaders'
            change = held - _leaders_tiebreak(bidders, log_tiebreaks)
            for i in range(traders):
                log_tiebreaks[i] += change if bidders[i] > -inf else 0.0


@compiled
def _log_norm(standings: Floats, logs: Floats, gamma: float) -> float:
    """ln (Σ cⁱ·xⁱ^(1/γ))^γ, from the `standings` γ·ln cⁱ and the `logs` ln xⁱ. A NaN is skipped.

    This is a log-sum-exp about the largest term, and at γ = 0 it is that term alone.
    """
    top, total = -inf, 0.0
    for i in range(len(standings)):
        top = max(top, standings[i] + logs[i])
    for i in range(len(standings)):
        if standings[i] + logs[i] > top - 40 * gamma:  # less than e⁻⁴⁰ would be lost in rounding
            total += exp((standings[i] + logs[i] - top) * (1 / gamma))
    return top + gamma * log(total) if total > 1 else top


@compiled
def _leaders_tiebreak(standings: Floats, log_tiebreaks: Floats) -> float:
    """At γ = 0: ln of the sum of the tiebreaks of those with the highest of these `standings`."""
    leading = np.zeros(len(standings))  # ln 1 for each leader, and ln 0 for the others
    top = _log_norm(standings, leading, 0.0)
    for i in range(len(standings)):
        leading[i] = 0.0 if standings[i] >= top - TIE else -inf
    return _log_norm(log_tiebreaks, leading, 1.0)
