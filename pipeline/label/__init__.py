"""Label: pair mentions up and match the pairs with the KB (steps 1 and 5 of Xu et al., Figure 2)."""
