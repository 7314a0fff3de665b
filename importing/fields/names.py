"""The names that files give to a recipe's fields."""

import re

from rezeptwerk.crawlers.extraction.fields.keys import INGREDIENT_LISTS, by_field

_NUTRITION = "nutrition naehrwerte nutritionalinfo"
# In the form that `plain_name` gives. Where a file has several of a field's names, the first counts.
FIELD_NAMES = by_field(
    id="sourceid id recipeid rezeptid rezeptnr rezeptnummer identifier uid uuid idmeal nr nummer",
    source="source quelle portal site",
    url="url link sourceurl recipeurl rezepturl rezeptlink canonicalurl pageurl orgurl permalink "
    "weblink webseite website quellurl",
    title="title titel recipetitle rezepttitel recipename rezeptname name rezept recipe gericht dish "
    "dishname bezeichnung headline ueberschrift strmeal",
    ingredients=" ".join(INGREDIENT_LISTS),
    instructions="instructions zubereitung recipeinstructions anleitung directions steps schritte method "
    "zubereitungsschritte arbeitsschritte anweisungen kochanleitung backanleitung preparation "
    "preparationsteps cookinginstructions instruction anweisung zubereitungstext instructionslist "
    "vorgehen vorgehensweise sogehts sowirdsgemacht strinstructions analyzedinstructions step schritt",
    images="images bilder photos fotos pictures imageurls imagepaths bildurls image bild photo foto "
    "picture imagepath imagefile imagefilename bildpfad bilddatei fotodatei photopath imageurl bildurl "
    "photourl fotourl bildlink img imgurl imgsrc imagename bildname strmealthumb",
    servings="servings portionen recipeyield recipeservings yield yields portions serves personen "
    "anzahlportionen anzahlpersonen portion persons ergibt",
    prep_minutes="prepminutes preptime preparationtime preptimeminutes preparationminutes prep "
    "arbeitszeit vorbereitungszeit zubereitungszeit",
    cook_minutes="cookminutes cooktime cookingtime cooktimeminutes cookingminutes kochzeit backzeit "
    "kochbackzeit garzeit",
    total_minutes="totalminutes totaltime totaltimeminutes readyinminutes gesamtzeit gesamtdauer "
    "duration dauer zeit time minutes minuten",
    categories="categories kategorien category kategorie recipecategory rubrik strcategory tags "
    "schlagworte schlagwoerter stichworte keywords",
    rating="rating bewertung ratingvalue averagerating avgrating aggregaterating aggregatedrating "
    "sterne stars",
    rating_count="ratingcount ratingscount ratingsamount numratings anzahlbewertungen bewertungsanzahl "
    "bewertungen votes numvotes stimmen reviewcount",
    published="published datepublished publishedat publishedon publisheddate publicationdate pubdate "
    "veroeffentlicht veroeffentlichtam veroeffentlichung veroeffentlichungsdatum datum date datecreated "
    "createdat created erstellt erstelltam erstelldatum submitted",
    kcal_per_serving="kcalperserving kcalproportion kalorienproportion caloriesperserving kcalportion "
    "kalorienportion kcalproperson kalorienpp kcalpp kcal kalorien calories kcalories kilokalorien energie "
    f"energy brennwert {_NUTRITION}",
    protein_per_serving="proteinperserving proteinproportion eiweissproportion protein proteine proteins "
    f"proteincontent proteing eiweiss eiweissg {_NUTRITION}",
    fat_per_serving=f"fatperserving fettproportion fat fats fatcontent totalfat fatg fett fettg {_NUTRITION}",
    carbohydrate_per_serving="carbohydrateperserving kohlenhydrateproportion carbohydrate carbohydrates "
    f"carbohydratecontent carbs carbsg kohlenhydrate kohlenhydrateg kh {_NUTRITION}",
    language="language sprache lang inlanguage",
)
NUTRIENTS = ("kcal_per_serving", "protein_per_serving", "fat_per_serving", "carbohydrate_per_serving")
ONE_INGREDIENT = ("ingredient", "zutat", "ingredientname", "zutatname", "lebensmittel")
# How the summary and `--map` name a key of the objects in these lists.
IN_INGREDIENT, IN_STEP = "ingredients[].", "instructions[]."
IDENTIFIER = re.compile(r"(?:\b|_|(?<=[a-z])(?=[A-Z]))(?i:id|uid|key|order|position|slug|hash)$")
DESCRIPTIONS = ("beschreibung", "description", "text")
