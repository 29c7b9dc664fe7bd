"""What `everything.py` measures. `everything_inputs.py` writes the files and values named here."""

PEER = "Peer: "

COMMANDS = [
    "code survey.csv --out out/coded",
    "code survey.csv --out out/coded --encoder tfidf --codebook codebook.txt --coded coded.csv",
    "code lists.csv --out out/coded",
    "wave study tenth.csv",
    "assist study --model any",
    "recode study",
    "show study",
    "answers study --words food",
    "answers study --meaning food",
    "answers study --to-check",
    "history study",
    "undo study",
    "redo study",
    "edit rename study 1 Parking",
    "edit describe study 1 Parking",
    "edit role study 1 other",
    "edit rules study 1 --always food --never war",
    "edit net study Both 1 2",
    "edit merge study 1 2",
    "edit delete study 1",
    "edit split study 1",
    "edit add study Noise",
    "edit propose study",
    "edit accept study {proposal}",
    "edit dismiss study {proposal}",
    "edit share pair 1 2",
    "edit set study 1 2 --code 3",
    "edit clear study 1",
    "edit withdraw study person",
    "edit weight study rating",
    "edit kind names themes",
    "edit spelling names Tesko --to 1",
    "spellings names",
    "edit rename-wave study first March",
    "edit close study first",
    "edit load pair -q 1 --codebook codebook.txt",
    "table study --by region",
    "table study --by region --mentions first",
    "table names --by region",
    "trend study",
    "precision study",
    "prevalence study --trait region --trait age",
    "scores study --score rating",
    "report study --by region --trait age --score rating",
    "findings study",
    "quotes study",
    "arrange study --hide 1",
    "export study out/a.xlsx",
    "export study out/a.pptx",
    "export study out/a.qdpx",
    "export study out/a.csv --layout long --mask",
    "export study out/a.sav",
    "sample study out/a.xlsx",
    "agreement study sample.csv",
    "settle study sample.csv",
    "methods study",
    "cluster points.csv --out out/a.csv --plot out/a.png",
    "compare truth.csv found.csv",
    "cocluster pairs.csv --out out/a",
    "cocluster survey.csv --as texts --out out/a",
    "communities graph.txt --out out/a",
]

# What stands before " | " is not timed. Calls that a user makes together share a line.
READ = "from openends.survey.intake.exports import read_export | "
CORPUS = "corpus = coder.read(texts); coder.code(corpus) | "
CACHE = "cache='study/.vectors'"
LIBRARY = {
    "Read CSV": f"{READ}read_export('survey.csv')",
    f"{PEER}pandas, CSV": "import pandas | pandas.read_csv('survey.csv', dtype=str)",
    "Read XLSX": f"{READ}read_export('survey.xlsx')",
    f"{PEER}pandas, XLSX": "import pandas | pandas.read_excel('survey.xlsx', engine='calamine')",
    "Read SPSS and Parquet": f"{READ}read_export('survey.sav'); read_export('survey.parquet')",
    "Encode n / 10, english": "encoder = text.load_encoder('english') | encoder.encode(tenth)",
    "Encode n / 50, multilingual": (
        "encoder = text.load_encoder('multilingual') | encoder.encode(tenth[::5])"
    ),
    "Encode, tfidf": "text.TfidfEncoder().fit(texts).encode(texts)",
    "Language, words, non-answers": (
        "text.languages_of(texts); [(text.words(t), text.non_answer(t)) for t in texts]"
    ),
    "Coder: discover, from kept vectors": f"Coder({CACHE}).fit_predict(texts)",
    "Coder: the other three engines": (
        f"{CORPUS}[Coder(engine=e, {CACHE}).fit(corpus) for e in ('kmeans', 'nmf', 'cocluster')]"
    ),
    "Coder: apply a codebook, learn from n / 10": (
        f"{CORPUS}Coder(codebook=labels, {CACHE}).fit_predict(corpus, examples)"
    ),
    "Coder: split, propose, search, to check, stability, save": (
        f"{CORPUS}coder.split(1, corpus); coder.propose(corpus); coder.search('food', corpus); "
        "coder.to_check(corpus); coder.stability(corpus); coder.save('out/a')"
    ),
    "Coder: chances, a frame, a map": (
        f"{CORPUS}coder.predict_proba(corpus); coder.code(corpus).to_frame(); "
        "coder.plot_map(corpus)"
    ),
    "Coder: a list of names": "Coder().fit_predict(lists)",
    "Masking": "from openends.text.masking import mask_all | mask_all(texts)",
    "Dask: a study's coder and tables": (
        "from openends.survey.partitioned import code_parquet | "
        "code_parquet('survey.parquet', 'out/a', study=study, by=['region'])"
    ),
    "Study: create, tfidf": "Study.create('survey.csv', 'out/a', encoder='tfidf')",
    "Study: recode, split, add a code and a wave": (
        "study.recode(); study.split(None, 1); study.add_code(None, 'Noise'); "
        "study.add_wave('tenth.csv')"
    ),
    "Study: queue, precision, findings": (
        "study.queue(); study.precision(); study.report.findings()"
    ),
    "Study: counts, search, copies": "study.counts(); study.answers(words='food'); study.copies()",
    "Study: rename, merge, confirm all, undo": (
        "study.rename(None, 1, 'A'); study.merge(None, 1, 2); "
        "study.confirm(None, study.select()); study.undo()"
    ),
    "Study: all tables": (
        "study.crosstab(by='region'); study.trend(); study.pairs(); "
        "study.prevalence(traits=['region', 'age']); study.scores(score='rating')"
    ),
    "Study: report and views": "report.write_report(study, 'out/a.html'); study.write_views()",
    "Study: frame, Parquet, REFI-QDA": (
        "study.frame(layout='mentions'); study.export('out/a.parquet'); study.export('out/a.qdc')"
    ),
    "Study: agreement, methods": "study.methods(agreement=study.agreement(['sample.csv']))",
    "NEOKMedoids": "cluster.NEOKMedoids(12).fit(points)",
    f"{PEER}FasterPAM": (
        "import kmedoids; from sklearn.metrics import pairwise_distances as D | "
        "kmedoids.fasterpam(D(points), 12, random_state=0)"
    ),
    "NEOKMedoids, all estimated": "cluster.NEOKMedoids('auto', 'auto', 'auto').fit(points)",
    "NEOKMeans, n_init=1": "cluster.NEOKMeans(12, n_init=1).fit(points)",
    f"{PEER}KMeans": "from sklearn.cluster import KMeans | KMeans(12, random_state=0).fit(points)",
    "OverlappingNMF": "cluster.OverlappingNMF(6, 0.1).fit(matrix)",
    f"{PEER}NMF": "from sklearn.decomposition import NMF | NMF(6, random_state=0).fit(matrix)",
    "All measures of covers": "metrics.compare(truth, found)",
    "Silhouette": "metrics.silhouette(points, classes.argmax(1))",
    f"{PEER}silhouette_score": (
        "from sklearn.metrics import silhouette_score | silhouette_score(points, classes.argmax(1))"
    ),
    "MinHasher": "hashing.MinHasher().fit_transform(tokens)",
    f"{PEER}rensa": "import rensa | rensa.RMinHash.digest_matrix_from_token_sets(tokens, 128, 0)",
    "MinHasher on Dask": (
        "import dask.dataframe as dd | answers = dd.read_parquet('survey.parquet').answer; "
        "hashing.MinHasher(analyzer=str.split).fit_transform(answers).compute()"
    ),
    "WeightedMinHasher, both methods": (
        "[hashing.WeightedMinHasher(method=m).fit_transform(matrix) for m in ('icws', 'red-green')]"
    ),
    "Similar pairs, near copies": "hashing.similar_pairs(tokens); hashing.near_copies(tokens)",
    "LSHIndex": (
        "s = hashing.MinHasher().fit_transform(tokens) | hashing.LSHIndex().add(s).query(s)"
    ),
    "OverlappingPatternSearch": "cocluster.OverlappingPatternSearch().fit(matrix)",
    "CrossAssociations": "cocluster.CrossAssociations().fit(matrix)",
    "HBLCoClust": "cocluster.HBLCoClust().fit(matrix)",
    "Trawling": "cocluster.Trawling().fit(matrix)",
    "LSHCoclustering": "cocluster.LSHCoclustering(6).fit(matrix)",
    "InformationTheoretic": "cocluster.InformationTheoreticCoclustering(6).fit(matrix)",
    "BlockValueDecomposition": "cocluster.BlockValueDecomposition(6).fit(matrix)",
    f"{PEER}SpectralCoclustering": (
        "from sklearn.cluster import SpectralCoclustering; "
        "filled = matrix[matrix.sum(1) > 0] | SpectralCoclustering(6, random_state=0).fit(filled)"
    ),
    "Formal concepts": "cocluster.formal_concepts(matrix[:, :14], 3, 3)",
    "Communities, directed": "cocluster.find_communities(edges, directed=True)",
}

RULE = {"always": "food", "never": ""}
# In order, on one server. A dict is posted as a form, and a file's name is uploaded and coded.
PAGE = {
    "Answers": ("view", None),
    "Codebook": ("codebook", None),
    "Search by meaning, loading the coder": ("view?search=food&match=meaning", None),
    "Search by meaning": ("view?search=war&match=meaning", None),
    "Search by words": ("view?search=food", None),
    "Filter by code": ("view?code=2&order=confidence", None),
    "Queue": ("view?view=queue", None),
    "Random sample": ("view?view=sample", None),
    "Accuracy": ("accuracy", None),
    "Set-up": ("view?view=setup", None),
    "History": ("view?view=history", None),
    "Results": ("view?view=results", None),
    "Findings": ("dialog/findings", None),
    "Download the report": ("download/report", {}),
    "Download the workbook": ("download/excel", {}),
    "Download the deck": ("download/deck", {}),
    "Download SPSS": ("download/spss", {}),
    "Preview a rule": ("preview/rules", {"code": 2, "was": '{"always": [], "never": []}'} | RULE),
    "Preview a split": ("preview/split", {"code": 1, "parts": 2}),
    "Split": ("change/apply", {}),
    "Preview a new code": ("preview/add", {"label": "Noise", "description": "", "examples": ""}),
    "Add it": ("change/apply", {}),
    "Propose": ("change/propose", {}),
    "Group": ("change/group", {"codes": 2, "net": "Both"}),
    "Merge": ("change/merge", {"code": 2, "codes": 3, "label": ""}),
    "Undo": ("change/undo", {}),
    "Decide 200 answers": ("change/decide", {"within": "/" * 32 + "/w==", "shown": "[]", "add": 4}),
    "Upload and code a wave of n / 10": ("add-wave", "tenth.csv"),
}
