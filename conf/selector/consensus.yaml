_target_: strategies.selectors.consensus.Consensus
beta: 1.0  # its own balance; utility.beta does not set it
discount: 0.6  # votes taken off each cell
