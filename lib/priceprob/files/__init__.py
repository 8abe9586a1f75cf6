"""A user's file in; symbols, or forecasts and outcomes, out.

`sequences.read_sequences` and `forecasts.read_forecasts` take a file along one road:

    file.py      decode it into text
    tables/      `split` that into cells, `trim` its notes, `find_header`, and `select` the rows
    times/       find the columns that tell the time, and put the rows in order
    sequences/   read symbols; or
    forecasts/   read outcomes and probabilities

A column is read as `labels.Tokens`, whose spellings are then merged into symbols. Plain text and
FASTA go straight from the first stage to `sequences/text.py`, which cuts them into Tokens.

Where two readings would give different answers, a stage stops and offers the options for each,
which `advice.py` tries first. Where one reading is plain, it takes it and says so in `File.notes`.
"""
