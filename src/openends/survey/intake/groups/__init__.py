"""The groups of respondents that the cells of a closed question make, in their natural order."""

from openends.survey.intake.groups.cells import REST, Groups, group_cells

__all__ = ["REST", "Groups", "group_cells"]
