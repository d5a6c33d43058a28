"""The intent service: classifies a ticket, having learnt from labelled past tickets."""
