"""The states and territories of the USA."""

from typing import NamedTuple


class State(NamedTuple):
    code: str
    name: str
    time_zone: str  # where most of its people live
    region: str | None  # of the Census Bureau


_BY_REGION_AND_ZONE = {
    ("Northeast", "America/New_York"): "CT Connecticut, ME Maine, MA Massachusetts, NH New Hampshire, "
    "NJ New Jersey, NY New York, PA Pennsylvania, RI Rhode Island, VT Vermont",
    ("Midwest", "America/New_York"): "OH Ohio",
    ("Midwest", "America/Detroit"): "MI Michigan",
    ("Midwest", "America/Indiana/Indianapolis"): "IN Indiana",
    ("Midwest", "America/Chicago"): "IL Illinois, IA Iowa, KS Kansas, MN Minnesota, MO Missouri, "
    "NE Nebraska, ND North Dakota, SD South Dakota, WI Wisconsin",
    ("South", "America/New_York"): "DE Delaware, DC District of Columbia, FL Florida, GA Georgia, "
    "KY Kentucky, MD Maryland, NC North Carolina, SC South Carolina, VA Virginia, WV West Virginia",
    ("South", "America/Chicago"): "AL Alabama, AR Arkansas, LA Louisiana, MS Mississippi, OK Oklahoma, "
    "TN Tennessee, TX Texas",
    ("West", "America/Denver"): "CO Colorado, MT Montana, NM New Mexico, UT Utah, WY Wyoming",
    ("West", "America/Boise"): "ID Idaho",
    ("West", "America/Phoenix"): "AZ Arizona",
    ("West", "America/Los_Angeles"): "CA California, NV Nevada, OR Oregon, WA Washington",
    ("West", "America/Anchorage"): "AK Alaska",
    ("West", "Pacific/Honolulu"): "HI Hawaii",
    (None, "America/Puerto_Rico"): "PR Puerto Rico",
    (None, "America/St_Thomas"): "VI Virgin Islands",
    (None, "Pacific/Guam"): "GU Guam",
    (None, "Pacific/Saipan"): "MP Northern Mariana Islands",
    (None, "Pacific/Pago_Pago"): "AS American Samoa",
}
STATES = {
    state[:2]: State(state[:2], state[3:], zone, region)
    for (region, zone), states in _BY_REGION_AND_ZONE.items()
    for state in states.split(", ")
}
