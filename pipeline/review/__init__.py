"""The review page: which facts to offer, and the server that shows them."""
