"""What all pages share: rendering, sign-in, errors and translation."""
