"""Says what a ticket is about, having learnt from labelled past tickets."""
