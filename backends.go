package cleat

func builtinCandidate() []candidate { return nil }

func driverCandidates() []candidate { return nil }
