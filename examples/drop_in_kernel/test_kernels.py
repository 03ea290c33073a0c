import kernproof

suite = kernproof.Conformance()
