"""How the methods work: the Problem, the Metropolis step and the swap rule, the loop, the Run."""
