"""Common names, by which a column of people's names is known when its own name does not say so."""

_GIVEN = """
aaron abdul abhishek abigail adam aditya adrian adriana agnieszka ahmed aisha akira alan albert alberto
alejandro alessandro alessia alex alexander alexandra alexis alfonso alfredo ali alice alicia alyssa amanda
amber amelia amit amy ana ananya anders andrea andreas andrew andrzej andré angela angelo anil anita anja anke
ann anna anne anthony antoine antonia antonio arjun arthur arturo ashley ava ayşe barbara beatriz ben benjamin
bernard bernd beth betty beverly bill billy birgit björn bob bobby bradley brandon brenda brian brigitte
brittany bruce bruno bryan camila camille carl carla carlos carmen carol caroline carolyn catherine charles
cheryl chiara chloe chris christian christiane christina christine christophe christopher cindy claire claudia
cody courtney craig cristina cynthia daniel daniela danielle dave david davide deborah debra deepak denise
dennis derek diana diane diego dieter dirk dmitri dolores donald donna doris dorothy douglas dustin dylan
eduardo edward elena elijah elisa elisabeth elizabeth ella emilio emily emma emre enrique eric erica erik erin
esther ethan eugene eva evelyn fabio fatima fatma federico felipe felix fernanda fernando florian frances
francesca francesco francisca francisco frank françois françoise fred gabriel gabriela gary george gerald
gerhard giovanni giulia giuseppe gloria grace gregory guadalupe guillaume guillermo gustavo hanna hannah hans
harold harry hassan heather heike heinz helen helga helmut henri henrik henry hiroshi hugo hüseyin ian ibrahim
ignacio ingrid irene irina isabel isabella isabelle ivan jack jacob jacqueline jacques jakub james jamie jan
jane janet janice jason javier jean jeffrey jennifer jens jeremy jerry jesse jessica jill jim joan joana
joanna joe johan johanna johannes john jonathan jorge jose josef joseph joshua josé joyce joão juan juana
judith judy julia juliana julie julien julio justin jürgen karen karin karl katarzyna katherine kathleen
kathryn katie katrin kayla keith kelly kenneth kevin kimberly klaus krishna kristen krzysztof kyle larry lars
laura lauren lawrence leah leonardo liam linda lisa logan lorenzo lori louis luca lucas luciana lucy lucía
luigi luis luisa luiz lukas luke magdalena manfred manoj manuel manuela marc marcel marcelo marcin marco
marcos marek margaret margarita maria mariana marie marilyn marina mario mark markus marta martha martin
martina mary maría mateo matteo matthew matthias małgorzata megan mehmet mei melissa mercedes mia michael
michel michelle miguel mike miriam mohamed mohammed monica monika muhammad murat mustafa nadia nancy natalia
natalie nathalie nathan neha nicholas nicolas nicole nikhil nils noah olga oliver olivia olivier omar oscar
pablo pamela paola paolo patricia patrick paul paula paulo paweł pedro peter petra philip philippe pierre
pietro pilar piotr pooja priya rachel rafael rahul raj rajesh ralph ramesh ramón randy raquel ravi raymond
raúl rebecca renate ricardo richard rita robert roberto rodrigo roger rohan ronald rosa roy russell ruth ryan
sabine salvatore sam samantha samuel sandra sanjay sara sarah scott sean sebastian sergei sergio shannon
sharon shawn shirley silvia simon simone sofia sonia sophia sophie stefan stefano stephanie stephen steve
steven sunil suresh susan susana susanne sven sylvie tammy tatiana teresa terry theresa thiago thierry thomas
tiffany tim timothy tina tobias todd tom tomasz tony tracy travis tyler ursula uwe valentina vanessa vicente
victor vijay vikram vincent walter wayne wei wendy werner willem william wolfgang yolanda yuki yusuf yves
zachary zeynep zoe
"""
_FAMILY = """
adams agarwal aguilar allen almeida alonso alvarez alves andersen anderson bailey baker bakker banerjee
barbosa bauer becker bennett bianchi braun brooks campbell carter carvalho castillo castro chavez chen clark
collins colombo cooper costa cox cruz das davies davis demir desai diaz dijkstra doe dubois durand edwards
esposito evans fernandez ferrari ferreira fischer flores foster fournier garcia garcía girard gomes gomez
gonzalez gonzález gupta gutierrez guzmán gómez hansen harris hernandez hernández herrera hoffmann howard huang
hughes ivanov iyer jackson jain jansen jensen jimenez johnson jones joshi kapoor kaya khan kim klein koch
kowalski krüger kumar lambert lee lefebvre leroy lewis li liu lopes lopez lópez martinez martins martínez
medina mehta mendoza meyer miller mitchell moore morales moreau moreno morgan morris murphy muñoz myers müller
nair navarro nelson nguyen nielsen nowak oliveira ortiz parker patel pereira perez peterson phillips pérez
ramirez ramos rao reddy reed reyes ribeiro ricci richardson richter rivera roberts robinson rodrigues
rodriguez rodríguez rogers romano romero ross rossi ruiz russo sanchez sanders santos sato schmidt schmitz
schneider schröder schulz shah sharma silva singh smith sousa souza stewart suzuki sánchez tanaka taylor
thompson torres tran turner vargas verma visser vries wagner walker wang watson weber williams wilson wright
wu yang yıldız yılmaz zhang zimmermann çelik şahin
"""
GIVEN_NAME = f"(?i:{'|'.join(_GIVEN.split())})"
_FAMILY_NAME = f"(?i:{'|'.join(_FAMILY.split())})"
_TITLE = r"(?i:mrs?|ms|miss|dra?|prof|herr|frau|mme|sra?|srta|sig|dott)[. ]+[^. ]"
_FAMILY_ENDING = r"\s\S{2,}(?:sk[ai]|ck[ai]|wicz|czyk|sson|ström|escu|oğlu|enko|ova?|ова?|ева?|вич|вна)"
# The family name comes first. Places begin alike, and end in a word such as city or district.
_EAST_ASIAN = (
    "(?:[王李张張刘劉陈陳杨楊黄赵吴周徐孙马朱胡郭何林罗김이박최정]|佐藤|鈴木|高橋|田中|伊藤|渡辺|山本|中村|小林|加藤|吉田|山田)"
    r" ?[\x{3040}-\x{d7ff}]{0,2}[^\x00-\x{303f}市区县省町村시구군]"
)
KNOWN_NAME = (
    rf"\A\s*(?:{_TITLE}|{GIVEN_NAME}(?:[\s\-]|\z)|{_FAMILY_NAME},|{_EAST_ASIAN}\s*\z)"
    rf"|(?:(?:\A|\s){_FAMILY_NAME}|{_FAMILY_ENDING})\s*\z"
)
