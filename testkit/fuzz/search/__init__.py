"""The guided search for call sequences. It only proposes: the reference and the chains judge."""
