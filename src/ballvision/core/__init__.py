"""Types that every other part shares."""
