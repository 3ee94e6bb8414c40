"""The tactics of a search with several objectives. Their lanes are `AimedLane`s."""
