"""Costs, best cuts, the weakest-link sequence and subtree raising."""
