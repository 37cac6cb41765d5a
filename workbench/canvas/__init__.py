"""The tree's picture: layout, painting and hit testing."""
