"""Readable words and account names for a simulated world."""

from followlens.simulate.world import World

# Each theme's words, commonest first. A larger world goes on with made-up words.
THEMES = [
    "coffee espresso roast beans barista latte grinder brew arabica cafe crema pourover decaf "
    "cappuccino roastery caffeine mocha aeropress tamper robusta kettle cupping macchiato "
    "portafilter cortado americano ristretto froth moka chemex",
    "astronomy telescope galaxy nebula orbit comet eclipse planet stars supernova observatory "
    "meteor lunar saturn jupiter cosmos exoplanet aurora quasar asteroid gravity eyepiece "
    "constellation pulsar mars neptune perseids andromeda solstice parallax",
    "cycling bike peloton climb gravel saddle sprint wheels derailleur helmet cadence descent "
    "velodrome breakaway tyres chainring handlebar pedals criterium frameset puncture spokes "
    "cassette cyclocross panniers brakes domestique bidon tubeless cobbles",
    "gardening compost seeds tomatoes soil pruning mulch seedlings roses greenhouse weeds "
    "allotment perennials bulbs dahlias trowel herbs pollinators shrubs cuttings lavender "
    "courgettes hedge ferns slugs tulips orchard trellis hostas germination",
    "python code compiler debugging database linux server deploy software kernel refactor "
    "postgres latency algorithm bugs backend syntax cache terminal framework runtime docker "
    "typescript threads parser commit repository debugger recursion benchmark",
    "jazz saxophone album trumpet piano quartet vinyl bebop improvisation drummer swing "
    "melody chords concert bassist ballad trombone tempo rhythm harmony clarinet setlist "
    "encore quintet blues riff soloist bandstand vibraphone syncopation",
    "baking sourdough flour dough oven bread yeast crust starter pastry butter croissant loaf "
    "cinnamon knead rye crumb brioche focaccia baguette scones gluten meringue icing bagels "
    "proofing ganache muffins ciabatta shortbread",
    "climate emissions carbon solar renewables warming turbines drought glaciers methane grid "
    "batteries coal wildfire flooding heatwave geothermal decarbonise permafrost hydrogen "
    "insulation reforestation offshore fossil biodiversity rainfall wetlands arctic smog ozone",
    "football striker penalty league keeper midfield transfer derby goals stadium offside "
    "referee kickoff winger defender relegation halftime crossbar volley dribble tackle "
    "fixtures hattrick playoffs dugout substitute fullback scoreline terraces equaliser",
    "investing stocks inflation bonds portfolio dividend earnings markets equities yields "
    "recession valuation pension nasdaq savings mortgage shares volatility commodities treasury "
    "futures brokerage liquidity buyback bullish bearish annuity forex etf arbitrage",
]
_FIRST_NAMES = [
    "ada",
    "ben",
    "chen",
    "dara",
    "eli",
    "farah",
    "gus",
    "hana",
    "ivo",
    "jun",
    "kofi",
    "lena",
    "milo",
    "nia",
    "omar",
    "pia",
    "quinn",
    "rosa",
    "sami",
    "tova",
]
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]


def word(topic: int, rank: int, topics: int) -> str:
    theme = THEMES[topic].split() if topic < len(THEMES) else []
    if rank < len(theme):
        return theme[rank]
    # At least three syllables and a final x, so that it is no language's stop word.
    number, text = rank * topics + topic + len(_SYLLABLES) ** 2, "x"
    while number:
        number, digit = divmod(number, len(_SYLLABLES))
        text = _SYLLABLES[digit] + text
    return text


def vocabulary(world: World) -> list[str]:
    """The word for each term number."""
    words, topics = [""] * world.shape.terms, world.shape.topics
    for position, term in enumerate(world.term_order.tolist()):
        words[term] = word(position % topics, position // topics, topics)
    return words


def account_id(account: int) -> str:
    """Ids sort as their numbers do."""
    return str(10**9 + account)


def handles(world: World) -> list[str]:
    """Such as `coffee_nia13`, after the account's home topic, or `famous_omar14`."""
    themes = [word(topic, 0, world.shape.topics) for topic in range(world.shape.topics)]
    stems = [themes[topic] for topic in world.home_topics.tolist()]
    for account in world.celebrities.tolist():
        stems[account] = "famous"
    return [f"{stem}_{_FIRST_NAMES[n % len(_FIRST_NAMES)]}{n}" for n, stem in enumerate(stems)]
