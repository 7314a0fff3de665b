"""The names that files give to a recipe's fields."""

import re

from rezeptwerk.crawlers.extraction.fields.keys import INGREDIENT_LISTS, by_field, plain_name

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
    "energy brennwert nutrition naehrwerte nutritionalinfo",
    language="language sprache lang inlanguage",
)
ONE_INGREDIENT = ("ingredient", "zutat", "ingredientname", "zutatname", "lebensmittel")
# How the summary and `--map` name a key of the objects in these lists.
IN_INGREDIENT, IN_STEP = "ingredients[].", "instructions[]."
DESCRIPTIONS = ("beschreibung", "description", "text")

_PERSON = re.compile(
    "author|autor|verfasser|creator|ersteller|erstelltvon|createdby|submittedby|contributor|owner|"
    "benutzer|username|nickname|^(?:user|userid|koch|koechin|chef|von|by)$"
)


def names_a_person(name: str) -> bool:
    return _PERSON.search(plain_name(name)) is not None
