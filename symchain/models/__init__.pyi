from .counts import coupon_collector as coupon_collector
from .counts import ehrenfest as ehrenfest
from .counts import gamblers_ruin as gamblers_ruin
from .counts import moran as moran
from .counts import wright_fisher as wright_fisher
from .grids import gridworld as gridworld
from .spins import ising as ising
from .words import patterns as patterns
