"""Extract: apply a model to text, and turn scored mentions into facts."""
