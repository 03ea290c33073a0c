from kernproof import Conformance

suite = Conformance()
