class Obstacle:
    """An answer that calls a function when it is read as an array. A worker imports this module, so it is small."""

    def __init__(self, function, argument):
        self.function, self.argument = function, argument

    def tolist(self):
        return self.function(self.argument)
