"""The defects of a combination of calls. Their witnesses are in the lists."""

from optest.programs.witnesses import ProgramWitnesses


class TestPrograms(ProgramWitnesses):
    op_type = "program"
