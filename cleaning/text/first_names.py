"""First names and pet names that are common among German-speaking cooks, and name no dish. Model-written."""

_NAMES = """
    Achim Adelheid Agnes Ahmet Albert Alberto Albrecht Alex Alexa Alexander Alexandra Alf Ali Alice
    Alina Amelie Amira Andi André Andre Andrea Andreas Andy Anette Angela Angelika Angelique Angi Angie Angy
    Anika Anita Anja Anka Anke Anna Anne Anneliese Annette Anni Annie Annika Antje Anton Antonia Armin
    Astrid Axel Ayse Aysun Babette Babs Babsi Barbara Bärbel Basti Bastian Bea Beate Ben Benni Bernd
    Bernhard Bernie Berta Betti Bettina Bianca Bibi Biggi Bille Bine Birgit Birte Björn Bodo Boris Brigitte
    Britta Bruno Burgi Carina Carla Carmen Caro Carola Carolin Caroline Carsten Chiara Chris Chrissi Chrissy
    Christa Christel Christian Christiane Christina Christine Christl Christoph Clara Claudi Claudia Claus
    Conni Conny Cordula Corinna Cornelia Cristina Dagmar Dana Dani Daniel Daniela Daphne Dave David Delfina
    Denise Dennis Detlef Didi Dieter Dietmar Dimitrios Dirk Domi Dominik Dora Doreen Doris Doro Dorothea
    Ecki Edda Edith Eike Ela Elena Elfi Elfriede Elisabeth Elke Ella Ellen Elli Elly Elsa Else Elvira Emil
    Emily Emma Eric Erich Erik Erika Erna Erni Ernst Erwin Esther Eva Evelyn Evi Fabian Fatma Felix Fiona
    Flo Florian Frank Franz Franzi Franziska Frauke Fred Freddy Frida Frieda Friedhelm Fritz Gabi Gabriela
    Gabriele Gaby Georg Gerald Gerd Gerda Gerhard Gerlinde Gerrit Gerti Gertrud Gina Gisela Gisi Gitta Gitte
    Gitti Greta Grete Gretl Gudrun Guido Gunter Günter Günther Hanna Hannah Hanne Hannelore Hannes Hanni
    Hans Harald Harry Hartmut Hedi Hedwig Heide Heidi Heidrun Heike Heiko Heiner Heinrich Helga Helmut
    Henning Henri Herbert Hermine Herta Hilde Hildegard Holger Horst Hubert Ida Ilka Ilona Ilse Ina Ines
    Inga Inge Ingeborg Ingo Ingrid Irena Irene Irina Iris Irma Irmgard Irmi Isa Isabel Isabell Isabella
    Isolde Jacqueline Jakob Jan Jana Janina Janine Janko Janni Jasmin Jeanette Jenni Jennifer Jenny Jens
    Jessi Jessica Jessie Jessy Joachim Jochen Jockel Jogi Johann Johanna Johannes Jonas Jörg Jörn Josef
    Judith Judy Jule Julia Julian Juliane Julie Juliet Jürgen Jutta Kai Karen Karin Karina Karl Karla Karola
    Karsten Katha Katharina Käthe Kathi Kathrin Kati Katja Katrin Kay Kerstin Kevin Kiki Kim Kirsten Klara
    Klaus Konrad Kristian Kristin Kristina Kuno Kurt Lara Larissa Lars Laura Lea Leila Lena Lene Leni Leo
    Leon Leona Leonie Liane Liesel Lilli Lillie Lilly Lilo Lina Linda Lisa Liz Loni Lore Lothar Lotte Luca
    Lucy Ludwig Luisa Luise Lukas Lutz Lydia Madeleine Magda Maike Maja Malte Mandy Manfred Manni Manu
    Manuel Manuela Marc Marcel Marco Marcus Mareike Maren Marga Margie Margit Margot Margret Maria Marianne
    Marie Marina Mario Marion Marita Markus Marlene Marlies Martha Martin Martina Mathias Mathilde Matthias
    Matze Maureen Max Maxi Mechthild Mehmet Meike Melanie Melli Melly Mia Micha Michael Michaela Michelle
    Michi Micky Mike Mimi Mira Miri Miriam Mirja Mirjam Mona Moni Monika Moritz Nadine Nadja Nanni Naomi
    Natalia Natalie Natascha Nathalie Nati Nele Nessa Nessi Nici Nicki Nico Nicole Niklas Nils Nina Nini
    Nora Norbert Olaf Olga Oli Oliver Olli Oskar Otto Pascal Pat Patricia Patrick Paul Paula Pauline Peggy
    Peter Petra Philipp Pia Rainer Ralf Ralph Ramona Rebecca Regina Regine Regula Reiner Reinhard Rena
    Renate Rene Resi Reto Ria Ricardo Richard Rike Rita Robby Robert Roland Rolf Romy Ronny Rosemarie Rosi
    Rosl Roswita Roswitha Rudi Rüdiger Rudolf Ruedi Ruth Sabine Sabrina Sandra Sandy Sanne Sara Sarah Sascha
    Saskia Sebastian Selina Sepp Sergej Sheila Sibylle Sieglinde Siggi Sigrid Silke Silvia Simon Simone Sina
    Sofia Sonja Sophia Sophie Stefan Stefanie Steffen Steffi Stephan Stephanie Sue Susan Susanne Suse Susi
    Susy Sven Svenja Svetlana Sybille Sylvia Sylvie Tabea Tamara Tanja Tati Tatjana Thea Theo Theresa Thomas
    Thorsten Tim Timo Tina Tine Tini Tino Tobi Tobias Tom Tommy Toni Tony Torsten Traudl Trude Trudi Udo Ulf
    Uli Ulla Ulli Ulrich Ulrike Urs Ursel Ursula Uschi Uta Ute Uwe Valentina Vanessa Vera Verena Veronika
    Viktor Viola Vivien Volker Vroni Walter Waltraud Werner Wiebke Wilfried Wilhelm Willi Wilma Wolfgang
    Wolfram Yvonne
"""
FIRST_NAMES = frozenset(_NAMES.split())
