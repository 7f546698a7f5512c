"""What the tests of whole programs share. The fixtures are in tests/conftest.py."""
