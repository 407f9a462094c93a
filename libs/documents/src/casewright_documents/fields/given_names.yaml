# Common given names, by the titles that go with them. Those joined by a slash are forms of one name.
# Two forms match only if one of them comes first: Chris is Christopher or Christine.
men: aaron abdul abdullah abel achim adam adil adrian agustin ahmed/ahmad ahmet alain alan albert
  alberto alejandro aleksander alessandro alexander/alex/aleksandr/alexandr/sascha alfonso alfred
  alfredo ali alistair alvaro amir amit anders andre andreas andres andrew/andy andrzej angus anil
  anthony/tony antoine anton antonio arjun armin arnaud arne arthur arturo ashok axel barry bastian
  benjamin/ben benoit bernard bernd bertrand bilal boris brandon brendan brian bruce bruno callum
  carl carlos cedric cesar charles/charlie/chuck christian christoph christophe christopher/chris
  ciaran clive colin connor craig cyril damian damien daniel/dan/danny darren david/dave declan
  denis dennis derek detlef didier diego dieter dirk dmitri/dmitry/dmitriy/dmitrij dmytro dominic
  donald douglas duncan dylan edgar eduardo edward/ed/ted/eddie edwin emeka emil emilio emmanuel
  emre enrique eoin eric erik ernesto ernst esteban ethan etienne eugene ewan fabian fabien fabio
  fabrice faisal federico felipe felix fernando florian francis francisco/paco franck francois frank
  franz frederic frederick friedrich gabriel gareth gary gavin geoffrey georg george georges gerald
  gerard gerhard gilles giovanni giuseppe glenn gonzalo gordon graham gregory/greg guillaume
  guillermo gunter gustavo guy hamid hamza hans harald harold harry hassan hector heiko heinz helmut
  henri henrik henry herbert hiroshi holger horst howard hugh hugo hussein/husain/hussain ian
  ibrahim idris ignacio igor imran isaac ismael ivan jack jacob jacques jaime jakob jakub jamal
  james/jim/jimmy/jamie jason javier jeffrey/jeff jens jeremy jerome jesus joachim joao joaquin joel
  johann johannes john/johnny jonas jonathan/jon jordi jorg jorge jose/pepe joseph/joe/josef
  joshua/josh juan julian julien julio jurgen justin kai karim karl karsten keith kenji kenneth/ken
  kevin khalid klaus konrad krzysztof kurt kwame kyle larry lars laurent lawrence leo leon leonard
  lewis liam loic lorenzo lothar louis luc lucas luigi luis lukas luke malcolm malik manfred manuel
  marc marcel marcelo marcin marco marcos marcus marek mario mark markus martin mateo mathieu matteo
  matthew/matt matthias maurice maxime maximilian/max mehmet michael/mike/mick michel miguel mikhail
  milan mohammed/muhammad/mohamed/mohammad/muhammed/mohamad/mohd mohan moritz mustafa nathan neil
  nicholas/nick nicolas nigel nikhil niklas nikolai noah noel norbert norman oleg oliver olivier
  omar/umar oscar otto ousmane owen pablo paolo pascal patrice patrick/pat paul pavel pawel pedro
  peter/pete philip philippe pierre piet piotr rafael rahul rainer raj rajesh ralf ralph ramon
  rashid raul ravi raymond remi rene rhys ricardo richard/rick/dick/rich robert/bob/rob/robbie/bobby
  roberto rodrigo roger rohan roland rolf romain ronald ross roy ruben rudolf rui russell ryan
  salvador sami samir samuel/sam sanjay santiago scott sean sebastian serge sergei/sergey/sergej
  sergio shane simon stanley stefan stephane stephen/steve/steven stuart sunil suresh sven tariq
  terry theo thibault thierry thomas/tom/tommy thorsten tiago timo timothy/tim tobias todd tomas
  tomasz torsten trevor tyler udo ulrich unai uwe vicente victor vijay vikram viktor vincent
  vladimir volker walter wayne werner wilhelm william/bill/will/billy wolfgang xavier yann yannick
  yuri/yury/yuriy/juri yusuf/youssef/yousef/yousuf yves zachary
women: abigail adele adriana agnes agnieszka aileen aimee aisha alba alejandra
  alexandra/alex/aleksandra alice alicia alina aline alison amanda amelia amelie amina amparo amy
  ana ananya angela anita anja anke ann anna anne annette annika anouk antje antonia aoife astrid
  audrey aurelie ava ayse barbara beate beatrice beatriz begona bella bettina beverly bianca birgit
  blanca brenda bridget brigitte carina carla carmen carolina caroline carolyn catherine/cathy/kate
  cecile cecilia celia celine chantal charlotte cheryl chiara chloe christiane christina
  christine/chris claire clara claudia colette concepcion corinne cornelia cristina cynthia dagmar
  daisy daniela danielle dawn deborah/debbie deepa delphine denise diana diane dolores donna dora
  doris dorothy edith eileen elaine eleanor elena elisa elise elizabeth/liz/beth/betty/elisabeth
  elke ella ellen elodie eloise elsa elvira emilia emilie emily emma erika erin esther eva evelyn
  ewa farah fatima fiona florence frances francesca francoise franziska freya gabriela gabriele
  gabrielle gemma genevieve georgia gillian gisela giulia gloria grace greta gudrun gwen hana hanna
  hannah harriet heather heidi heike helen helena helene helga holly ilona imogen ines inge ingrid
  inmaculada irene irina iris isabel isabella isabelle isla jacqueline jana jane janet janice
  jasmine jeanne jennifer/jen/jenny jessica/jess jill joanna/jo joanne/jo johanna/jo josephine/jo/josie joy joyce
  juana judith julia julie juliette jutta karen karin karina katarzyna katharina
  katherine/kate/kathy/katie/catherine/kathryn kathleen katja katrin kavitha keiko kerstin kimberly
  kirsten kristin kristina laetitia lara larissa laura laure lauren layla lea leah leila lena leonie
  lidia liliana lily linda lisa lola lorena lorraine louise lucia lucie lucy luisa lydia madeleine
  maelle magdalena maja manon manuela margaret/maggie/meg margarita margot maria marian mariana
  marianne marie marina marion marisol marlene marta martha martina martine mary maryam mathilde
  maureen maya meera megan mei melanie melissa mercedes mia michaela michelle mireille miriam molly
  monica monika monique montserrat muriel nadia nadine nancy naomi natalia natalie natasha nathalie
  neha niamh nicola nicole nina noelia nora nuria odile olga olivia orla paloma pamela patricia/pat
  paula pauline penelope petra phoebe pilar pooja priya rachel raquel rebecca/becky regina renate
  renee rita rocio rosa rosalie rose rosemary ruby ruth sabine sabrina sally samantha/sam sana
  sandra sarah/sara sharon sheila shirley silke silvia simona siobhan sonia sonja sophia/sofia
  sophie stefanie stella stephanie sunita susan/sue susana susanne suzanne svenja svetlana sylvia
  sylvie tamara tanja tanya tatiana teresa theresa tina ulrike ursula ute valerie vanessa vera
  verena veronica veronique victoria/vicky virginia virginie vivian wendy yasmin yolanda yvonne
  zainab zara zoe
either: andrea angel camille carol casey claude dana dominique jan jean joan jordan kerry kim lee
  leslie luca morgan noor robin sasha simone taylor wei yuki
