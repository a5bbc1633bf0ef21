"""A functional layer whose site is in a real PostgreSQL, with plone.pgcatalog for its catalog."""

from contextlib import ExitStack, closing

import plone.pgcatalog
import transaction
import ZODB
import Zope2
from plone.app.testing import PLONE_SITE_ID, PloneSandboxLayer, applyProfile
from plone.app.testing.layers import PloneTestLifecycle
from plone.pgcatalog.pool import release_request_connection
from plone.pgcatalog.startup import register_catalog_processor
from plone.pgcatalog.testing import install_move_handlers_in_stack, restore_move_handlers
from plone.testing import zope
from postgresql_server import new_database, server
from ZODB.Connection import TransactionMetaData
from ZODB.serialize import referencesf
from ZODB.utils import load_current, z64
from zodb_pgjsonb.storage import PGJsonbStorage
from zope.component.hooks import setSite
from zope.globalrequest import setRequest
from zope.processlifetime import DatabaseOpenedWithRoot


class CatalogLayer(PloneSandboxLayer):
    def setUpZope(self, app, configurationContext):
        self.loadZCML(package=plone.pgcatalog)
        self.loadZCML("overrides.zcml", package=plone.pgcatalog)
        self.handlers = install_move_handlers_in_stack()

    def tearDownZope(self, app):
        restore_move_handlers(self.handlers)


class OnPostgreSQL(zope.FunctionalTesting):
    """Moves the site of its bases to PostgreSQL, and gives each test a copy of that database."""

    def setUp(self):
        self.stack = ExitStack()
        self.server, self.source = self.stack.enter_context(server()), None

    def make_model(self):
        with closing(storage_at(new_database(self.server, "model"))) as storage:
            copy_objects(self["zodbDB"].storage, storage)
        database = self.open(self.server.dsn("model"))
        with closing(database), zope.zopeApp(database) as app:
            setSite(app[PLONE_SITE_ID])
            applyProfile(app[PLONE_SITE_ID], "plone.pgcatalog:default")
            transaction.commit()
            setSite(None)

    def tearDown(self):
        self.stack.close()

    def open(self, dsn):
        database = ZODB.DB(storage_at(dsn))
        register_catalog_processor(DatabaseOpenedWithRoot(database))
        setSite(None)
        return database

    def testSetUp(self):
        if self.source is not self["zodbDB"]:  # A module may have put a layer of its own on top.
            self.source = self["zodbDB"]
            self.make_model()
        self["zodbDB"] = self.open(new_database(self.server, "test", template="model"))
        environ = {"SERVER_NAME": self["host"], "SERVER_PORT": str(self["port"])}
        self["app"] = app = zope.addRequestContainer(Zope2.app(), environ=environ)
        self["request"] = app.REQUEST
        app.REQUEST["PARENTS"] = [app]
        setRequest(app.REQUEST)
        transaction.begin()

    def testTearDown(self):
        release_request_connection()  # After a savepoint, the catalog takes one for the thread.
        super().testTearDown()


class FunctionalTesting(PloneTestLifecycle, OnPostgreSQL):
    pass


def storage_at(dsn):
    return PGJsonbStorage(dsn, pool_max_size=30, cache_warm_pct=0)


def copy_objects(source, target):
    """All that the root leads to, in one transaction."""
    target.tpc_begin(commit := TransactionMetaData())
    waiting, seen = [z64], {z64}
    while waiting:
        record, _ = load_current(source, oid := waiting.pop())
        target.store(oid, z64, record, "", commit)
        waiting += (new := set(referencesf(record)) - seen)
        seen |= new
    target.tpc_vote(commit)
    target.tpc_finish(commit)
