"""Learn one relation from a few pairs of names (Bunescu and Mooney 2007)."""
