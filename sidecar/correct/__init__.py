"""Guard, propose, rank, decide. Start reading at `corrector`."""
