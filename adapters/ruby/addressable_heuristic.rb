# Addressable::URI.heuristic_parse, which guesses what a person meant to type.

def parse(input)
  components(Addressable::URI.heuristic_parse(input))
end
