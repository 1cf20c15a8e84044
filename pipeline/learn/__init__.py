"""Learn: rank passages, feed facts back and train an extractor (steps 2 to 6 of Xu et al., Figure 2)."""
