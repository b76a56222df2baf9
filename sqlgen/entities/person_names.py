"""Common names, by which a column of people's names is known when its own name does not say so."""

_GIVEN = """
aaron abdul abigail adam adrian ahmed aisha alan albert alejandro alex alexander alexandra alexis ali alice
alicia alyssa amanda amber amelia amit amy ana andrea andreas andrew angela anil ann anna anne anthony antonio
arjun arthur ashley ava barbara ben benjamin beth betty beverly bill billy bob bobby bradley brandon brenda
brian brittany bruce bryan carl carlos carmen carol caroline carolyn catherine charles cheryl chloe chris
christian christina christine christopher cindy claire claudia cody courtney craig cynthia daniel danielle
dave david deborah debra denise dennis derek diana diane diego dmitri donald donna doris dorothy douglas
dustin dylan edward elena elijah elizabeth ella emily emma eric erica erin ethan eugene eva evelyn fatima
fernando frances francesco francisco frank fred gabriel gary george gerald giovanni giulia giuseppe gloria
grace gregory hannah hans harold harry hassan heather helen henry hiroshi ian ibrahim isabel isabella ivan
jack jacob jacqueline james jamie jan jane janet janice jason javier jean jeffrey jennifer jeremy jerry jesse
jessica jill jim joan joe john jonathan jorge jose josé joseph joshua joyce juan judith judy julia julie
justin jürgen karen katherine kathleen kathryn katie kayla keith kelly kenneth kevin kimberly kristen kyle
larry laura lauren lawrence leah liam linda lisa logan lori louis luca lucas lucy luis luke manuel marco
margaret maria maría marie marilyn mario mark martha martin mary matthew megan mehmet mei melissa mia michael
michelle miguel mike mohamed mohammed monica muhammad nancy natalie nathan nicholas nicole noah olga oliver
olivia omar oscar pablo pamela patricia patrick paul paula pedro peter philip pierre priya rachel rahul raj
ralph randy raymond rebecca richard robert roberto roger ronald rosa roy russell ruth ryan sam samantha samuel
sandra sara sarah scott sean sergei shannon sharon shawn shirley simon sofia sophia sophie stefan stephanie
stephen steve steven susan tammy teresa terry theresa thomas tiffany tim timothy tina todd tom tony tracy
travis tyler vanessa victor vincent walter wayne wei wendy william yuki yusuf zachary zoe
"""
_FAMILY = """
adams allen alvarez anderson bailey baker bennett brooks campbell carter castillo chavez chen clark collins
cooper cox cruz davies davis diaz doe edwards evans fernandez fischer flores foster garcia garcía gomez
gonzalez gupta gutierrez harris hernandez howard huang hughes ivanov jackson jimenez johnson jones khan kim
kowalski kumar lee lewis li liu lopez martinez mendoza meyer miller mitchell moore morales morgan morris
murphy myers müller nelson nguyen ortiz parker patel perez peterson phillips ramirez ramos reed reyes
richardson rivera roberts robinson rodriguez rogers ross rossi ruiz sanchez sanders santos sato schmidt
schneider sharma silva singh smith stewart suzuki tanaka taylor thompson torres tran turner walker wang watson
weber williams wilson wright wu yang zhang
"""
GIVEN_NAME = f"(?i:{'|'.join(_GIVEN.split())})"
FAMILY_NAME = f"(?i:{'|'.join(_FAMILY.split())})"
