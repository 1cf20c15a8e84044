"""Evaluate: score systems on gold sentences or on hidden facts."""
